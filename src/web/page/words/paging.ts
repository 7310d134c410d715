import { whole } from '../format.js';
import { phrases } from '../language.js';

export const words = phrases(
  {
    turns: { first: 'First', previous: 'Previous', next: 'Next', last: 'Last' },
    place: (page: number, pages: number) => `${whole(page)} of ${whole(pages)}`,
    pages: 'Pages',
    pagesAgain: 'Pages, again',
  },
  {
    turns: { first: '首页', previous: '上一页', next: '下一页', last: '末页' },
    place: (page, pages) => `第 ${whole(page)} / ${whole(pages)} 页`,
    pages: '翻页',
    pagesAgain: '底部翻页',
  },
);
