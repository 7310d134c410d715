/** A reply without the thinking that leads it. A tag further on is part of the answer, and stays. */
export function withoutThinking(reply: string): string {
  const text = reply.trimStart();
  const tag = /^<(think|thinking)>/.exec(text)?.[1];
  if (tag) {
    const end = text.indexOf(`</${tag}>`);
    return end === -1 ? '' : text.slice(end + `</${tag}>`.length).trimStart();
  }
  // Some chat templates write the opening tag into the prompt. JSON cannot hold a bare line break, so it is safe here.
  const end = text.indexOf('\n</think>\n\n');
  if (end === -1 || text.slice(0, end).includes('<think>')) return reply;
  return text.slice(end + '\n</think>'.length).trimStart();
}
