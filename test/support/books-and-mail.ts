export const xhtml = (body, head = '') =>
  `<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>${head}</head><body>${body}</body></html>`;

/** The parts of a book. `chapters` are in reading order, and one that is undefined is missing. */
export function bookParts(chapters, { toc = {}, ncx = false, more = {} } = {}) {
  const names = Object.keys(chapters);
  const items = names.map(
    (name, id) => `<item id="c${id}" href="${encodeURI(name)}" media-type="application/xhtml+xml"/>`,
  );
  const links = Object.entries(toc).map(([href, name]) =>
    ncx
      ? `<navPoint><navLabel><text>${name}</text></navLabel><content src="${href}"/></navPoint>`
      : `<li><a href="${href}">${name}</a></li>`,
  );
  return {
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="O/book.opf"/></rootfiles></container>',
    'O/book.opf': `<package><metadata><dc:title>Tides</dc:title><dc:creator>A. Moon</dc:creator></metadata>
      <manifest>${items.reverse().join('')}<item id="toc" href="toc" ${ncx ? 'media-type="application/x-dtbncx+xml"' : 'properties="nav"'}/></manifest>
      <spine>${names.map((_, id) => `<itemref idref="c${id}"/>`).join('')}</spine></package>`,
    'O/toc': ncx
      ? `<ncx><navMap>${links.join('')}</navMap></ncx>`
      : xhtml(`<nav epub:type="toc"><ol>${links.join('')}</ol></nav>`),
    ...Object.fromEntries(names.flatMap((name) => (chapters[name] ? [[`O/${name}`, chapters[name]]] : []))),
    ...more,
  };
}

/** Each character stands for a byte. */
export const part = (type, body, ...headers) => [`Content-Type: ${type}`, ...headers, '', body].join('\r\n');

export const attached = (name, type, bytes, ...headers) =>
  part(
    type,
    Buffer.from(bytes).toString('base64'),
    'Content-Transfer-Encoding: base64',
    `Content-Disposition: attachment; filename="${name}"`,
    ...headers,
  );

export function multipart(kind, ...parts) {
  const boundary = `b${parts.join('').length}x`;
  return part(
    `multipart/${kind}; boundary=${boundary}`,
    `${parts.map((one) => `--${boundary}\r\n${one}\r\n`).join('')}--${boundary}--`,
  );
}

export const mailOf = (body, head = 'Subject: Hi') => Buffer.from(`${head}\r\n${body}`, 'latin1');

/** As much of a PNG as tells its size. */
export function pngStart(width, height) {
  const bytes = Buffer.from('\x89PNG'.padEnd(24), 'latin1');
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}
