import type { Selection } from '../../../views/answer/selection.js';
import { changeRoute, type PageRoute, useRoute } from '../route.js';

type Only = NonNullable<Selection['only']>;

/** Another selection starts on its first page. */
export const narrow = (change: PageRoute): void => changeRoute({ tab: 'answer', page: undefined, ...change });

/** The values that the table is narrowed to, and a switch for each. A column has one at most. */
export function useOnly(): { only: Only; toggle(column: string, text: string | null): void } {
  const only = parsed(useRoute().only);
  return {
    only,
    toggle(column, text) {
      const others = only.filter(([name]) => name !== column);
      const next = only.some((one) => one[0] === column && one[1] === text) ? others : [...others, [column, text]];
      narrow({ only: next.length > 0 ? JSON.stringify(next) : undefined });
    },
  };
}

function parsed(text = '[]'): Only {
  try {
    return (JSON.parse(text) as Only).map(([column, value]) => [String(column), value]);
  } catch {
    return [];
  }
}
