import { t } from '../system/language.js';
import { checkTemplate } from '../template/template.js';
import { mapsIn, type SkillFindings } from './findings.js';
import { mapStrings } from './step.js';

/** Checks every string in a value. */
export function checkTemplates(value: unknown, as: 'template' | 'expression', findings: SkillFindings): void {
  for (const { map, path } of mapsIn(value)) {
    // YAML reads `{{ input }}` as a map whose one key is another map.
    const [[key, inner] = [], ...others] = Object.entries(map);
    if (inner === null && others.length === 0 && /^\{.*\}$/s.test(key ?? ''))
      findings.at(...path).error('invalid_template', t`YAML does not read {${key}} as text. Put it in quotes.`);
  }
  mapStrings(value, (source, path) => {
    if (as === 'template' && !source.includes('{')) return source;
    const { errors, warnings } = checkTemplate(source, as);
    const code = as === 'template' ? 'invalid_template' : 'invalid_when_expression';
    for (const message of errors) findings.at(...path).error(code, message);
    for (const message of warnings) findings.at(...path).warn('doubtful_template', message);
    return source;
  });
}
