/**
 * The usual reasons and refusals. Journals and errors hold them in English, so they are translated when they are shown.
 * Only a whole message matches, which leaves alone what a person, a model or a program wrote.
 */
const CHINESE: [message: RegExp, zh: string][] = [
  [/^Stopped by the user\.$/, '已被你停止。'],
  [/^It was stopped\.$/, '已被停止。'],
  [/^The sample of (\d+) is finished\. Spawn again for the rest\.$/, '$1 个样本已完成，继续即可执行其余部分。'],
  [/^It says that it is done, which has yet to be checked\.$/, '它已报告完成，尚待验收。'],
  [/^It has asked for subagents of its own\.$/, '它请求使用自己的子代理。'],
  [/^It timed out after (\S+) s\.$/, '执行 $1 秒后超时。'],
  [/^It ended without a return tag\.$/, '它结束时没有给出 Return 标签。'],
  [/^Its process died without a return tag\.$/, '它的进程意外退出，没有给出 Return 标签。'],
  [/^Its hop was lost together with its supervisor\.$/, '监督进程退出，这一跳随之中断。'],
  [/^No sign of life for (\d+) min\.$/, '已有 $1 分钟没有动静。'],
  [
    /^Its input has changed since it ran\. It does more than read, so it is not run again unasked\.$/,
    '它的输入在执行后有变化。它不只是读取，所以未经你同意不会重新执行。',
  ],
  [/^The project's budget of (\S+(?: tokens)?) is used up\.$/, '项目的预算（$1）已用完。'],
  [/^The subtask's budget of (\S+(?: tokens)?) is used up\.$/, '子任务的预算（$1）已用完。'],
  [/^queued for a worker$/, '排队等待工作节点'],
  [
    /^Waiting for (\S+), which has not answered since (\S+)\. It is tried until (\S+)\.$/,
    '正在等待 $1：它从 $2 起没有响应，将一直重试到 $3。',
  ],
  [/^(\S+) has (?:refused calls over its|a) rate limit, so they wait their turn\.$/, '$1 有速率限制，调用正在排队。'],
  [
    /^(\S+) has (?:refused calls over its|a) rate limit, so they wait their turn\. The next goes at (\S+)\.$/,
    '$1 有速率限制，调用正在排队，下一次在 $2 发出。',
  ],
  [/^(\S+) has met a rate limit, and waits for its end\.$/, '$1 遇到速率限制，正在等待解除。'],
  [/^The board has no project "(.*)"\.$/, '任务板上没有项目“$1”。'],
  [/^The board has no subtask "(.*)"\.$/, '任务板上没有子任务“$1”。'],
  [/^The board has no hand-written subtasks\.$/, '任务板上没有手写的子任务。'],
  [/^(\S+) is not on the board\.$/, '任务板上没有 $1。'],
  [/^(\S+) leads outside the board, so it is not shown\.$/, '$1 指向任务板之外，因此不予显示。'],
  [/^(.+) has yet to be approved\. Approve its plan to go on\.$/, '$1 尚未批准。请先批准它的计划。'],
  [/^The plan of (.+) has changed since it was shown\. Read it again\.$/, '$1 的计划在显示之后有改动，请重新查看。'],
  [/^The answer is empty\. Give it after the id, in quotes\.$/, '回答不能为空。'],
  [/^The note is empty\. Give it after the id, in quotes\.$/, '留言不能为空。'],
  [/^The request is empty\. Say what to change, after the id, in quotes\.$/, '请写明需要改什么。'],
  [/^The goal is empty\. Say what you want done, or give a plan with --file\.$/, '请写明要做什么。'],
  [/^"(.*)" is not among the files below (.+)\. Pick another\.$/, '$2 之下没有“$1”，请另选一个。'],
  [/^(.+) holds no files, other than hidden ones and links\.$/, '$1 里除了隐藏文件和符号链接，没有别的文件。'],
  [/^(.+) cannot be listed \((\w+)\)\. Pick another\.$/, '无法列出 $1 的内容（$2），请另选一个。'],
  [/^"(.*)" is not in the workspace\. Drop it in again\.$/, '工作区里没有“$1”，请重新拖入。'],
  [/^That is the value that it has already\.$/, '它已经是这个值了。'],
  [/^That record has changed since it was shown\. Look at it again\.$/, '这条记录在显示之后有变化，请重新查看。'],
  [/^(.+) has no correction to undo there\.$/, '这里的 $1 没有可撤销的更正。'],
  [/^(.+) is over (\d+) characters\. Shorten it\.$/, '$1 超过了 $2 个字符，请缩短。'],
  [/^(.+?) is (".*), and must be a number, such as (\S+), or empty\.$/, '$1 不能是 $2。请填写数字，如 $3，或留空。'],
  [/^(.+?) is (".*), and must be a whole number, or empty\.$/, '$1 不能是 $2。请填写整数，或留空。'],
  [/^(.+?) is (".*), and must be a date as (\S+), or empty\.$/, '$1 不能是 $2。请按 $3 填写日期，或留空。'],
  [/^Choose two different names\.$/, '请选择两个不同的名称。'],
  [/^"(.*)" is not merged into another name\.$/, '“$1”没有并入其他名称。'],
  [
    /^"(.*)" is among the plan's own aliases, which win\. Change it there\.$/,
    '“$1”是计划里写明的别名，请在计划里修改。',
  ],
  [/^Give a question of 1 to (\d+) characters\.$/, '请填写问题，最多 $1 个字符。'],
  [/^That diff is out of date\. Open it again\.$/, '这份差异已过时，请重新打开。'],
  [/^(\S+) is still at work\. Wait for that to end\.$/, '$1 仍在执行，请等它结束。'],
  [
    /^--budget: cannot read "(.*)"\. Give tokens, as in (\S+), or (\S+)\.$/,
    '无法识别“$1”。请填写 token 数，如 $2，或写成 $3。',
  ],
];

/** Any other message is given back as it is. */
export function inChinese(message: string): string {
  const found = CHINESE.find(([pattern]) => pattern.test(message));
  return found ? message.replace(...found) : message;
}
