import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('adds up the lines', () => {
  assert.equal(total([{ cents: 1200, quantity: 2 }]), 2400);
});
