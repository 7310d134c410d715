/** The cost of shipping an order, in cents. */
export function shipping(kilograms) {
  return 500 + 100 * Math.ceil(kilograms);
}
