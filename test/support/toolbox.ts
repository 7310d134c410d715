import { createServer } from 'node:http';
import { join } from 'node:path';
import { PDFDocument } from 'pdf-lib';
import { expect, onTestFinished } from 'vitest';
import { openToolbox } from '../../src/tools/toolbox.js';
import { loadSettings } from '../../src/workspace/settings.js';

/** The tools of a run in a sandbox. Its output folder is `outputs/mine` in the workspace. */
export async function toolsIn(box, access = {}) {
  const { workspace } = box;
  const outputDir = join(workspace.outputs, 'mine');
  const { tools, close } = await openToolbox({
    workspace,
    settings: loadSettings(workspace, {}),
    access: { sources: [], readable: [], cwd: box.dir, outputDir, grants: [], ...access },
  });
  onTestFinished(close);
  return { tools, close, outputDir, call: (name, args, signal) => tools.get(name).run(args, signal) };
}

/** A web server on loopback. `requests` is what it was asked. */
export async function webServer(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(stop);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests, server, stop };
}

/** A server that always gives this reply. */
export const serving = (body, headers = {}, status = 200) =>
  webServer((_, response) => response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body));

/** A page for each text. An empty one has only a drawing, as a scan has. */
export async function pdfOf(...pages) {
  const pdf = await PDFDocument.create();
  for (const text of pages) {
    if (text) pdf.addPage().drawText(text, { x: 50, y: 700, size: 12 });
    else pdf.addPage().drawRectangle({ width: 100, height: 100 });
  }
  return Buffer.from(await pdf.save());
}

export const fault = (kind, text) => ({ name: 'Fault', kind, message: expect.stringContaining(text) });
