import { hasModel, noModel } from '../../src/models/connect.js';
import { defaultWorkspace } from '../../src/workspace/paths.js';
import { keyVariables, loadSettings } from '../../src/workspace/settings.js';

// The model that you have set, and the variables that reach it.

export const configured = loadSettings(defaultWorkspace());
if (!hasModel(configured)) throw new Error(noModel());
export const { model } = configured;
const passed = [...keyVariables(configured), 'NODE_EXTRA_CA_CERTS'];
export const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => passed.includes(name) || /^(https?|no)_proxy$/i.test(name)),
);
export const show = (title, text) => console.log(`${title}\n${text}`);
