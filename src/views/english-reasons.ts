/**
 * The usual reasons as an English project stores them, and as earlier releases did for every project, for a Chinese
 * browser. Only a whole message matches, which leaves alone what a person, a model or a program wrote.
 */
const CHINESE: [message: RegExp, zh: string][] = [
  [/^Stopped by the user\.$/, '已被用户停止。'],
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
];

/** Any other message is given back as it is. */
export function inChinese(message: string): string {
  const found = CHINESE.find(([pattern]) => pattern.test(message));
  return found ? message.replace(...found) : message;
}
