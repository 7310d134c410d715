import { phrases } from '../language.js';

export const words = phrases(
  {
    redo: 'Redo…',
    steer: 'Steer…',
    stop: 'Stop',
    sendBack: 'Send it back',
    sendNote: 'Send the note',
    whatChanges: 'What should change? The earlier result stands until the new one is done.',
    note: 'A note for its next turn. It holds for the rest of the subtask.',
    giveUp: 'Give it up…',
    givingUp: 'Its data so far is kept, and the report will be incomplete. Reopen, on its page, takes this back.',
    yesGiveUp: 'Yes, give it up',
    redoTitle: (name: string) => `Redo ${name}`,
    steerTitle: (name: string) => `Steer ${name}`,
    giveUpTitle: (name: string) => `Give up ${name}?`,
  },
  {
    redo: '重做…',
    steer: '留言…',
    stop: '停止',
    sendBack: '退回重做',
    sendNote: '发送留言',
    whatChanges: '需要改什么？新结果完成之前，仍以原结果为准。',
    note: '给它留言。它下一次调用模型时会收到，直到子任务结束都有效。',
    giveUp: '放弃…',
    givingUp: '已有的数据会保留，但报告将不完整。在它的页面上点“重新打开”可以撤销。',
    yesGiveUp: '确认放弃',
    redoTitle: (name) => `重做 ${name}`,
    steerTitle: (name) => `给 ${name} 留言`,
    giveUpTitle: (name) => `放弃 ${name}？`,
  },
);
