import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cleanUp } from '../../src/review/clean-up.js';
import { findFlaws } from '../../src/review/exact-checks.js';

const kinds = (answer, request = 'Help me') => findFlaws(answer, request).map(({ kind }) => kind);

describe('placeholders', () => {
  test.each([
    'Sales fell by {xxx} last year.',
    '尊敬的{客户名称}：',
    '您好，｛姓名｝',
    '王先生：\n    您于{日期}下的订单已发出。',
    'Hello {{ first_name }}!',
    'It costs $5 for {item}, or $6 for two.',
    'Regards,\r\n[Your Name]\r\n',
    '此致\n[您的姓名]',
    '```js\nok()\n```\nSee you on {date}.',
    '- Steps:\n    - call {manager}',
  ])('finds one in %j', (answer) => expect(kinds(answer)).toEqual(['placeholder']));

  test.each([
    'Use `{name}` in the string.',
    'Use ``a ` {name}`` here.',
    '```py\nprint(f"Hi {name}")\n```',
    '````md\n```\n{name}\n```\n{other}\n````',
    '1. Run:\n   ```\n   echo {name}\n   ```',
    '```\nan open block with {name}',
    'Code:\n\n    greet({name})',
    "import {useState} from 'react';",
    'print(f"Hello {name}")',
    'greeting = "Hello {name}"',
    '<p>{count}</p>',
    '* `options` **{Object}**: see below',
    '{"greeting": "Hello {name}"}',
    'The reply is {"a": 1} or { a, b } or {}.',
    'So \\frac{ab}{cd} and x^{ab} and $\\rm {ab}$ and $$ {ab} $$ and \\( {ab} \\).',
    'Call GET /users/{id} or {base}/users or https://example.com/?q={query}&{more}.',
    'The set {x} and the pattern a{2,3} and \\p{Han}.',
    'See [Your Account](https://example.com), note [1], and row[name].',
    '销量下滑。[推断结论 · 置信度: 中 · 待数据验证] [缺失：客户名称] [missing: Your Name]',
  ])('finds none in %j', (answer) => expect(kinds(answer)).toEqual([]));

  test.each([
    ['Translate "Hello {name}" into French', []],
    ['Write a template for welcome emails', []],
    ['帮我写一个欢迎邮件模板', []],
    ['Write a welcome email with no placeholders', ['placeholder']],
    ['写一封欢迎邮件，不要占位符', ['placeholder']],
    ['Fill in this template for Bob: Bonjour {name}', ['placeholder']],
  ])('judges a blank by the request %j', (request, expected) =>
    expect(kinds('Bonjour {name}', request)).toEqual(expected),
  );
});

describe('questions', () => {
  test.each([
    '请提供销售数据。',
    '你可以告诉我具体的时间吗？',
    '我需要更多信息才能回答。',
    '好的，能否提供订单号？',
    'Please provide the figures.',
    "It's hard to say. Could you tell me what's in the report?",
    'I’d need more details.',
    '**Please provide** the dates',
  ])('finds one in %j', (answer) => expect(kinds(answer, '请提供一份分析')).toEqual(['question']));

  test.each([
    'The form says "Please provide your ID".',
    "The error 'please provide a token' means that you're logged out.",
    '客服常说“请提供订单号”或「你可以告诉我吗」。',
    '> Can you tell me the way?\n\nThat is an indirect question.',
    'Q: Can you tell me the price?\nA: Ten euros.',
    '```\nthrow new Error(Please provide a key)\n```',
    '可以向银行申请提供担保，或邀请提供商投标。',
    '这取决于供应商能否提供发票。',
    '天热，请补充水分。',
    '办理入住时，请提供身份证。',
    'At check-in, please provide your passport.',
    'Why did sales fall? Prices rose.',
  ])('finds none in %j', (answer) => expect(kinds(answer)).toEqual([]));

  const letter = 'Dear Ms Lee,\n\nWe are sorry. Please provide your order number.\n\nBest regards,\nSupport';
  test.each([
    ['Write an apology email', letter, []],
    ['Write an apology email', letter.replaceAll('\n', '\r\n'), []],
    ['Write an apology email', `${letter}\n\nPlease tell me her first name.`, ['question']],
    ['Write an apology email', 'Please provide the name of the recipient.', ['question']],
    ['帮我写一封道歉邮件', '尊敬的客户：\n\n非常抱歉。请提供订单号，我们会尽快退款。\n\n此致\n敬礼', []],
    ['帮我写一封道歉邮件', '您好！\n请提供收件人的姓名。', ['question']],
    ['帮我写一封道歉邮件', '尊敬的用户：\n我需要更多信息。', ['question']],
    ['Write a text asking Bob for the invoice', 'Hi Bob, could you please provide the invoice?', []],
    ['写一条短信，请供应商提供发票', '王经理，请提供上月的发票，谢谢。', []],
    ['把“请提供发票”翻译成英文', 'Please provide the invoice.', []],
    ['Translate this', "Please provide the text you'd like me to translate.", ['question']],
    ['帮我翻译', '请提供需要翻译的内容。', ['question']],
  ])('for %j, judges %j', (request, answer, expected) => expect(kinds(answer, request)).toEqual(expected));
});

test('a blank answer is a flaw', () => expect(kinds(' \n')).toEqual(['empty']));

describe('the clean-up', () => {
  test.each([
    ['写信', '尊敬的{客户名称}：很抱歉。请提供订单号。', '尊敬的[缺失：客户名称]：很抱歉。'],
    ['Hi', 'Dear {{ name }}, use `{name}`.', 'Dear [missing: name], use `{name}`.'],
    ['天气', '北京今天晴，请告诉我你的城市。', '北京今天晴。'],
    ['Hi', 'It is 3.5%. To be exact, please provide the date.', 'It is 3.5%.'],
    ['Hi', 'Prices rose.\n\nPlease provide:\n1. the region\n2. the year\n\nCut them.', 'Prices rose.\n\n\n\nCut them.'],
    ['天气', '为了回答，请提供城市。', ''],
    ['Hi', '- Please provide the city.', ''],
  ])('for %j, turns %j into %j', (request, answer, text) => expect(cleanUp(answer, request).text).toBe(text));

  test('leaves no flaw in any mixture, and does not touch a sound answer', () => {
    const pieces = [
      '{name}',
      '{',
      '}',
      '[Your Name]',
      '请提供',
      '数据',
      'Please provide ',
      'it',
      '。',
      '. ',
      '，',
      ': ',
    ];
    const marks = ['"', '`', '\n', '\n```\n', '- ', '$', 'Dear Bob,\n', '\nRegards,\n', '    '];
    const answers = fc.array(fc.constantFrom(...pieces, ...marks), { maxLength: 24 }).map((all) => all.join(''));
    fc.assert(
      fc.property(answers, fc.constantFrom('写一封邮件', 'Help me'), (answer, request) => {
        const { text } = cleanUp(answer, request);
        expect(kinds(text, request).filter((kind) => kind !== 'empty')).toEqual([]);
        if (kinds(answer, request).length === 0) expect(text).toBe(answer);
      }),
      { seed: 7, numRuns: 5000 },
    );
  });
});
