import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shipping } from '../src/shipping.js';

test('charges for each started kilogram', () => {
  assert.equal(shipping(1.2), 700);
});
