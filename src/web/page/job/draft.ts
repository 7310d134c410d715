import { useEffect, useState } from 'preact/hooks';
import { MAX_UPLOAD_MB } from '../../job/limits.js';
import { upload } from '../api.js';
import { words } from '../words/job.js';

/** A file that was dropped in. With no `upload` and no `problem`, it is being copied. */
export interface Dropped {
  name: string;
  bytes: number;
  upload?: string;
  problem?: string;
}

export interface JobDraft {
  goal: string;
  encoding: string;
  picked: string[];
  dropped: Dropped[];
}

const STORED_AS = 'new-job';
const changes = new EventTarget();

export const EMPTY_DRAFT: JobDraft = { goal: '', encoding: '', picked: [], dropped: [] };

// It lives outside the components, and in the tab's storage, so it outlasts a look at another page and a reload.
let draft: JobDraft = {
  ...EMPTY_DRAFT,
  ...unlessForbidden(() => JSON.parse(sessionStorage.getItem(STORED_AS) ?? '{}')),
};

export function changeDraft(change: Partial<JobDraft>): void {
  draft = { ...draft, ...change };
  const stored = { ...draft, dropped: draft.dropped.filter((file) => file.upload) };
  unlessForbidden(() => sessionStorage.setItem(STORED_AS, JSON.stringify(stored)));
  changes.dispatchEvent(new Event('change'));
}

export function useJobDraft(): JobDraft {
  const [, setShown] = useState(draft);
  useEffect(() => {
    const follow = (): void => setShown(draft);
    changes.addEventListener('change', follow);
    follow();
    return () => changes.removeEventListener('change', follow);
  }, []);
  return draft;
}

/** Copies them to the workspace one at a time, which leaves the browser's few connections to the rest of the page. */
export async function addFiles(files: { file: File; isFolder?: boolean }[]): Promise<void> {
  const added = files.map(({ file, isFolder }) => {
    const problem = isFolder ? words.isFolder : file.size > MAX_UPLOAD_MB * 1024 * 1024 ? words.tooLarge : undefined;
    return { file, entry: { name: file.name, bytes: file.size, problem } };
  });
  changeDraft({ dropped: [...draft.dropped, ...added.map(({ entry }) => entry)] });
  for (const { file, entry } of added) {
    if (entry.problem || !draft.dropped.includes(entry)) continue;
    const ended: Partial<Dropped> = await upload(file).catch((error: Error) => ({ problem: error.message }));
    const isRepeat = ended.upload && draft.dropped.some((other) => other.upload === ended.upload);
    changeDraft({
      dropped: draft.dropped.flatMap((one) => (one !== entry ? one : isRepeat ? [] : { ...one, ...ended })),
    });
  }
}

/** A browser may be set to refuse storage. */
function unlessForbidden<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
