/** `project` leaves the older files where they are. */
export type ApprovedScope = 'all' | 'project';

const MAX_REPLY_LENGTH = 200;

const THIS_PROJECT = phrases(
  '[只仅就](?:清理|清除|删除|清|删)掉?(?:这一?次|本次|这个|本|当前)的?(?:任务|项目)?的?(?:文件)?',
  '(?:(?:only|just) (?:clean(?: up)? |delete )?(?:for )?this|(?:clean(?: up)?|delete) (?:only|just) this)(?: one| once| time| project| run| task)?',
  'this (?:one|time|project|run|task) only',
);

const EVERYTHING = phrases(
  '(?:可以|同意|批准|确认)(?:全部|全|都)?(?:清理|清除|删除|清|删)掉?',
  '(?:全部|全都|全|都)(?:清理|清除|删除|清|删)掉?',
  '(?:清理|删除|删掉|清掉|删了|清了|清|删)吧',
  '(?:go ahead and |(?:ok|okay|fine|safe) to |(?:you )?(?:can|may) )(?:clean(?: it| them)?(?: ?up)?|delete(?: it| them)?)(?: all| everything)?(?: (?:the|these|those) files)?',
  'clean(?: it| them)?(?: all| everything)? ?up(?: all| everything)?(?: (?:the|these|those) files)?',
  '(?:clean|delete|trash|remove)(?: (?:it|them)(?: all)?| all(?: of (?:it|them))?| everything|(?: all)? (?:the|these|those) files)',
  'go ahead|(?:i )?approve|approved|yes|批准|同意',
);

/** These approve nothing by themselves. */
const COURTESIES = phrases('ok|okay|sure|fine|please|thanks|thank you|now|好的|好|行|嗯|可以|请|谢谢|了|吧|啦');

/**
 * What a person's reply approves, if anything. Every word of it must be one that we know, so a negation, a question,
 * a condition or an exception approves nothing, whatever else the reply says.
 */
export function approvedScope(reply: string): ApprovedScope | undefined {
  if (reply.length > MAX_REPLY_LENGTH) return undefined;
  const words = reply
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s,.!;、。"'“”「」]+/g, ' ');
  const withoutProject = words.replace(THIS_PROJECT, ' ');
  const rest = withoutProject.replace(EVERYTHING, ' ');
  if (rest === words || rest.replace(COURTESIES, '').trim()) return undefined;
  return withoutProject === words ? 'all' : 'project';
}

function phrases(...patterns: string[]): RegExp {
  return new RegExp(`(?<![a-z])(?:${patterns.join('|')})(?![a-z])`, 'g');
}
