import { expect, test } from 'vitest';
import { missingProof } from '../../src/board/return-tag.js';

const ALL = ['channel', 'message_id', 'location'];
const SCREENSHOT = ["the screenshot's time or what it shows"];

test.each([
  'channel=#done; message_id=0; location=https://x.example/a?channel=1',
  'Channel: ops, Message ID: 1712.003, Location: the pinned thread',
  'channel=c message_id=m location=l',
  'channel=mail; message_id=<a1@mail.example>; location=Sent folder of ops',
  '- 目标渠道：旅行群\n- 消息ID：om_12\n- 人类可查位置：群公告',
  '目标渠道：微信，截图描述：2026-04-26 14:03 标题为京都攻略的卡片，位置：家庭群',
  'channel=sms; message_id=none; screenshot=2:03 pm, a bubble that starts "Kyoto"; location=Ann’s phone',
  'channel=wechat; message_id=截图 14点03分 京都攻略卡片; location=家庭群',
])('%s is proof', (proof) => {
  expect(missingProof(proof)).toEqual([]);
});

test.each([
  [undefined, ALL],
  ['sent', ALL],
  ['已发送', ALL],
  ['channel=…; message_id=…; location=…', ALL],
  ['channel=<channel>; message_id=[message_id 或 object_id]; location=???', ALL],
  ['channel=sent; message_id=Sent successfully.; location=已上屏', ALL],
  ['channel=; message_id=N/A; location=see above', ALL],
  ['channel=ops; message_id=undefined; location=thread 4', ['message_id']],
  ['channel=ops; message_id=7; location=it was delivered', ['location']],
  ['channel=ops; screenshot=a green bubble; location=thread 4', SCREENSHOT],
  ['channel=ops; screenshot=sent at 2026-04-26 14:03; location=thread 4', SCREENSHOT],
  ['channel=ops; message_id=see screenshot; location=thread 4', SCREENSHOT],
])('%s lacks %j', (proof, lacking) => {
  expect(missingProof(proof)).toEqual(lacking);
});
