import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { renderTemplate, TemplateError } from '../../src/template/template.js';

const { context, answers } = JSON.parse(readFileSync(new URL('jinja-answers.json', import.meta.url), 'utf8'));

describe.each(Object.keys(answers))("Jinja2's answers: %s", (topic) => {
  it.each(answers[topic])('%j', (template, answer) => {
    if (answer === null) expect(() => renderTemplate(template, context)).toThrow(TemplateError);
    else expect(renderTemplate(template, context)).toBe(answer);
  });
});
