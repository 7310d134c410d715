import type { Command } from 'commander';
import { GRANTS } from '../journal/grants.js';
import type { Grant } from '../tools/grants.js';
import { action, collect, EXIT, encodingOption, notify, withExample } from './action.js';
import { grantOption } from './grant-option.js';
import type { SourceFlags } from './source-flags.js';

const output = () => import('./skills-output.js');

export function addSkillsCommands(program: Command): void {
  const skills = withExample(program.command('skills'), 'skills list').description('list, check and run skills');

  withExample(skills.command('list'), 'skills list')
    .description('list the installed skills')
    .action(
      action(async ({ workspace }) => {
        const found = (await import('../operations/skills/list-skills.js')).listSkills(workspace);
        return { json: { skills: found }, text: (await output()).listText(found) };
      }),
    );

  withExample(skills.command('check'), 'skills check my-skills')
    .description('report every fault in the installed skills, or in these')
    .argument('[paths...]', 'folders of skills, or SKILL.md files')
    .action(
      action(async ({ workspace, args }) => {
        const checks = (await import('../operations/skills/check-skills.js')).checkSkills(workspace, args);
        const exit = checks.every(({ valid }) => valid) ? EXIT.done : EXIT.badInput;
        return { json: { skills: checks }, text: (await output()).checkText(checks), exit };
      }),
    );

  withExample(skills.command('match'), 'skills match "Translate this document into French"')
    .description('show the MetaSkill that a message triggers')
    .argument('<message>')
    .action(
      action(async ({ workspace, args: [message = ''] }) => {
        const match = (await import('../operations/skills/match-skill.js')).matchSkill(workspace, message);
        return {
          json: match,
          text: match.skill === null ? 'No skill matches.' : `${match.skill} ("${match.trigger}")`,
        };
      }),
    );

  addRun(skills);
  addAudit(skills);

  withExample(skills.command('new'), 'skills new weekly-digest')
    .description('write a skill to start from, in the workspace')
    .argument('<name>')
    .option('--standard', 'instructions for an agent, instead of a MetaSkill')
    .action(
      action<{ standard?: boolean }>(async ({ workspace, args: [name = ''], options }) => {
        const { newSkill } = await import('../operations/skills/new-skill.js');
        const made = newSkill(workspace, { name, kind: options.standard ? 'standard' : 'meta' });
        return { json: made, text: `Wrote ${made.file}\nTry it: ${made.next}` };
      }),
    );

  withExample(skills.command('graph'), 'skills graph triage')
    .description("print a skill's steps as a Mermaid flowchart")
    .argument('<name>')
    .action(
      action(async ({ workspace, args: [name = ''] }) => {
        const graph = (await import('../operations/skills/graph-skill.js')).graphSkill(workspace, name);
        return { json: graph, text: graph.mermaid };
      }),
    );
}

function addRun(skills: Command): void {
  type Options = SourceFlags & { input?: string; session?: string; grant?: Grant[]; acceptEdits?: boolean };
  withExample(skills.command('run'), 'skills run extract --source notes.md --input "List the places"')
    .description('run a skill, or go on with a paused, failed or killed run')
    .argument('<name>')
    .option('--input <text>', "the skill's input, or the answer that a paused run waits for")
    .option('--session <id>', 'the session to record the run in, and to go on with (default: a new one)')
    .option('--source <path-or-url>', 'a file, folder or page to work on (repeatable)', collect)
    .option('--sources-from <file>', 'a list of them, one a line (repeatable)', collect)
    .addOption(encodingOption())
    .addOption(grantOption(GRANTS))
    .option('--accept-edits', 'go on although the skill was edited, keeping the finished steps')
    .action(
      action<Options & { json?: boolean }>(async ({ workspace, args: [name = ''], options, canPrompt }) => {
        const { runSkillInSession } = await import('../operations/skills/run-skill.js');
        const ask = canPrompt && !options.json ? (await import('./skills-prompt.js')).askOnTerminal : undefined;
        const interruption = new AbortController();
        for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
        const { input, session, acceptEdits, encoding, grant: grants } = options;
        const sources = (await import('./source-flags.js')).sourcesOf(options);
        const request = { workspace, name, input, session, acceptEdits, sources, encoding, grants };
        return (await output()).runOutput(
          await runSkillInSession({ ...request, notify, ask, signal: interruption.signal }),
        );
      }),
    );
}

function addAudit(skills: Command): void {
  type Options = { run?: string; verbose?: boolean };
  const operations = () => import('../operations/skills/audit-runs.js');
  const runs = withExample(skills.command('meta-runs'), 'skills meta-runs my-session --verbose')
    .description("show a session's runs from its journal")
    .argument('<session>')
    .option('--run <id>', 'only this run (replay and reconstruct take the last one by default)')
    .option('--verbose', "with each step's result and output")
    .action(
      action<Options>(async ({ workspace, args: [session = ''], options: { run, verbose } }) => {
        const found = (await operations()).listRuns({ workspace, session, run, verbose });
        return { json: { session, runs: found }, text: (await output()).runsText(found, Boolean(run || verbose)) };
      }),
    );

  withExample(runs.command('replay'), 'skills meta-runs replay my-session')
    .description('preview what going on with a run would do, and run nothing')
    .argument('<session>')
    .action(
      action<Options>(async ({ workspace, args: [session = ''], options: { run } }) => {
        const preview = (await operations()).previewReplay({ workspace, session, run });
        return { json: preview, text: (await output()).replayText(preview) };
      }),
    );

  withExample(runs.command('reconstruct'), 'skills meta-runs reconstruct my-session')
    .description("rebuild a run's outputs and timeline, and run nothing")
    .argument('<session>')
    .action(
      action<Options>(async ({ workspace, args: [session = ''], options: { run } }) => {
        const whole = (await operations()).reconstructRun({ workspace, session, run });
        return { json: whole, text: (await output()).reconstructionText(whole) };
      }),
    );
}
