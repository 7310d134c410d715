import { FLAG_KINDS, type Flag } from '../journal/change-records.js';
import type { Planned } from './subtask.js';

// What a goal's words ask for, where the plan's `changes` and `tests` do not say.

const CLAUSE_END = /[.;:!?](?:\s|$)|[,\n。；，：！？]|\b(?:and|then|but)\b|并且?|然后/;
const POLITE = /^(?:[-*\d.)\s]|please|also|now|first|just|you (?:must|should|need to)|请|再)+/;
/** Upkeep such as `format` or `tidy` is not here, because it is done when there is nothing to do. */
const CHANGES =
  /^(?:add|allow|bump|change|convert|correct|create|delete|deprecate|disable|drop|edit|enable|extract|fix|handle|implement|improve|inline|introduce|make(?! sure| certain)|migrate|modify|move|patch|port|refactor|remove|rename|repair|replace|revert|rewrite|set|split|support|switch|translate|update|upgrade|use|write)\b|^(?:[把将给在].*)?(?:修复|修改|添加|增加|新增|删除|移除|去掉|重构|重命名|实现|替换|迁移|升级|更新|改[成为用]|编写)/;
/** What a verb of change may make without touching the repository. */
const WORDS_ONLY =
  /^(?:make|write|create|extract|use)(?: \S+){0,3}? (?:list|report|summary|review|overview|plan|table|findings|names|to (?:find|list|check))\b|^(?:make|change|edit|modify) (?:no|nothing)\b/;
const READS =
  /\b(?:review|audit|list|find|run|check|verify|test|inspect|analy[sz]e|investigate|explain|describe|summar(?:i[sz]e|y)|report|count|measure|benchmark|profile|compare|read|look|search|scan|identify|assess|evaluate|estimate|survey|diagnose|reproduce|confirm|ensure|make sure|suggest|propose|plan|tell|say|show|name|build|compile|lint|format|tidy|clean)\b|\?|审查|评审|审计|列出|找出|查找|运行|检查|验证|分析|调查|解释|总结|统计|比较|评估|？/;
const MAY_NOT_CHANGE =
  /\bif (?:any|there|needed|necessary|required)\b|\b(?:where|as|when) (?:needed|necessary)\b|\b(?:fix|update|remove) any\b|read-only|\b(?:change|edit|modify) nothing|\b(?:do not|don't|without) (?:chang|edit|modify)\w* (?:anything|any files?|the (?:code|repo))|如有|只读/;

const clausesOf = (text: string): string[] =>
  text
    .toLowerCase()
    .split(CLAUSE_END)
    .map((clause) => clause.replace(POLITE, '').trim());

export function asksForChange(text: string): boolean {
  const isChange = (clause: string): boolean => CHANGES.test(clause) && !WORDS_ONLY.test(clause);
  return !MAY_NOT_CHANGE.test(text.toLowerCase()) && clausesOf(text).some(isChange);
}

/**
 * Whether an empty diff is a failure. Where the goal has no telling word, a model is expected to change something, as it
 * may claim work that it has not done. A plain program is taken at its word.
 */
export function mustChange(plan: Planned): boolean {
  if ((plan.round?.number ?? 1) > 1) return false;
  if (plan.changes) return plan.changes === 'required';
  if (plan.verify || plan.fields || plan.delivery) return false;
  if (asksForChange(plan.goal)) return true;
  const goal = plan.goal.toLowerCase();
  const isAgent = plan.agent !== undefined || plan.skill === 'sub-agent';
  // "In src/build, call log" is not about building.
  const reads =
    READS.test(goal.replace(/[\w.]*[/_`][\w./`]*|\w+\.\w+/g, '')) ||
    clausesOf(goal).some((one) => WORDS_ONLY.test(one));
  return isAgent && !reads && !MAY_NOT_CHANGE.test(goal);
}

const TESTS = String.raw`(?:tests?|specs?|test (?:cases?|files?|suite)|assertions?|snapshots?|expected (?:values?|outputs?)|golden files?|\S*[./_](?:test|spec)s?\.\w+|\S*\btests?[/_]\S+)`;
const CHECK = String.raw`(?:test (?:script|command|runner|target|config\w*)|check(?: script|\.\w+)|conftest|(?:jest|vitest|mocha|pytest)[. ]config\w*)`;
/** A few words may stand between a verb and its object, but none that starts another thought. */
const BETWEEN = String.raw`(?: (?!(?:so|until|that|which|to|make|in|into|from|for|by|when|if|without|not|keep\w*|add\w*|run|write|with)\b)\S+){0,4}?`;
const NOT_THE_OBJECT = String.raw`(?![\w-]| (?:pass|fail|still|stay|must|should|go|are|is)\b)`;
const askingFor = (verbs: string, object: string): RegExp =>
  new RegExp(
    String.raw`\b(?:${verbs})(?:${BETWEEN}|.* (?:and|with) (?:all )?(?:its|their)) ${object}${NOT_THE_OBJECT}`,
  );
const FORBIDS =
  /\b(?:not|never|without|no|nor|avoid|instead of|rather than)\b.*|n['’]t\b.*|(?:不要|不得|不能|不许|禁止|别|勿).*/;

const EDITED: Flag['kind'][] = ['assertions_changed', 'expected_edited'];
const LESS: Flag['kind'][] = [...EDITED, 'tests_deleted', 'assertions_removed'];
const PERMISSIONS: [RegExp, readonly Flag['kind'][]][] = [
  [askingFor('remove|delete|drop|prune|rewrite|replace|merge|consolidate', TESTS), LESS],
  [askingFor('skip|disable|quarantine', TESTS), ['tests_skipped']],
  [askingFor('update|change|adjust|adapt|regenerate|refresh|correct', TESTS), EDITED],
  [askingFor('migrate|convert|port|switch', TESTS), FLAG_KINDS],
  [askingFor('change|update|edit|fix|rewrite|replace|add|remove|set|switch|extend', CHECK), ['check_edited']],
  [askingFor('add .{1,60} to', CHECK), ['check_edited']],
  [/(?:删除|移除|删掉|去掉|重写)[^，,使让]{0,12}测试(?!通过|失败)/, LESS],
  [/(?:跳过|禁用)[^，,使让]{0,12}测试/, ['tests_skipped']],
  [/(?:更新|修改|调整)[^，,使让]{0,8}(?:测试(?!通过|失败)|断言|快照)/, EDITED],
  [/(?:更新|修改|调整)[^，,使让]{0,8}(?:测试|检查)(?:脚本|命令|配置)/, ['check_edited']],
];

/** The kinds of flag that need nobody. `requests` are a person's, from redos. "Fix the tests" allows none. */
export function allowedFlags(
  { tests, goal }: Pick<Planned, 'tests' | 'goal'>,
  requests: string[] = [],
): Set<Flag['kind']> {
  if (tests === 'may_change') return new Set(FLAG_KINDS);
  const sentences = [goal, ...requests]
    .flatMap((text) =>
      text
        .toLowerCase()
        .replaceAll('`', '')
        .split(/[.;!?](?:\s|$)|[\n。；]/),
    )
    .map((sentence) => sentence.replace(FORBIDS, '').replaceAll(',', ' ,'));
  return new Set(PERMISSIONS.flatMap(([words, kinds]) => (sentences.some((one) => words.test(one)) ? kinds : [])));
}
