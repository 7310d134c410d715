import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { MAX_SOURCES } from '../../job/limits.js';
import type { ActResult } from '../../protocol.js';
import { Action } from '../action.js';
import { act, useRead } from '../api.js';
import { Mark } from '../marks.js';
import { linkTo } from '../route.js';
import { words } from '../words/job.js';
import { changeDraft, EMPTY_DRAFT, type JobDraft, useJobDraft } from './draft.js';
import { FolderPicker } from './folder-picker.js';
import { DropArea, SourceList } from './sources.js';

const ENCODINGS = ['windows-1252', 'gbk', 'big5', 'shift_jis', 'euc-kr', 'windows-1251', 'utf-16le'];

export function NewJobLink(): JSX.Element {
  return (
    <a class="button" href={linkTo({ job: 'new' })}>
      {words.newJob}
    </a>
  );
}

/** A goal and its sources. It ends on the project's page, where the plan waits for approval. */
export function NewJob(): JSX.Element {
  const draft = useJobDraft();
  const setting = useRead('jobSetting', {}).data;
  const [isPlanning, setPlanning] = useState(false);
  const run = (): Promise<ActResult> => {
    setPlanning(true);
    return plan(draft).finally(() => setPlanning(false));
  };
  return (
    <section class="new-job">
      <h1>{words.newJob}</h1>
      {setting?.hasModel === false && (
        <article class="card need need_user" aria-label={words.noModel}>
          <Mark state="need_user" word={words.noModel} />
          <p>{words.setModel[0]}</p>
          <pre class="command">{setting.init}</pre>
          <p class="quiet">{words.setModel[1]}</p>
        </article>
      )}
      <Action label={isPlanning ? words.planning : words.plan} isMain run={run}>
        <label class="wide">
          <b>{words.goal}</b>
          <textarea
            rows={3}
            required
            placeholder={words.example}
            value={draft.goal}
            onInput={({ currentTarget }) => changeDraft({ goal: currentTarget.value })}
          />
        </label>
        <fieldset>
          <legend>{words.sources}</legend>
          <DropArea />
          {setting && <FolderPicker root={setting.folder} picked={draft.picked} />}
          <SourceList draft={draft} />
        </fieldset>
        <label>
          {words.encoding}
          <select
            value={draft.encoding}
            onChange={({ currentTarget }) => changeDraft({ encoding: currentTarget.value })}
          >
            <option value="">{words.noEncoding}</option>
            {ENCODINGS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <p class="quiet hint">{words.planHint}</p>
      </Action>
    </section>
  );
}

async function plan({ goal, encoding, picked, dropped }: JobDraft): Promise<ActResult> {
  const uploads = dropped.flatMap(({ upload }) => upload ?? []);
  if (uploads.length < dropped.length) throw new Error(words.unready);
  if (uploads.length + picked.length > MAX_SOURCES) throw new Error(words.tooMany);
  const from = location.hash;
  const planned = await act('planJob', { goal, picked, uploads, encoding: encoding || undefined });
  changeDraft(EMPTY_DRAFT);
  // Planning may take a minute, and the person may have gone to another page.
  if (location.hash === from) location.hash = linkTo({ project: planned.project });
  return planned;
}
