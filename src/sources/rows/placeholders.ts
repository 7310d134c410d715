// What people write in a column of numbers or dates, besides those.

const NO_VALUE =
  /^(?:[-–—.?]{1,3}|n[/.]?a\.?|n\.?d\.?|k\. ?a\.|nan|nil|null|none|tb[acd]|unknown|missing|pending|无|#[a-z/\d]+[!?]?)$/i;
const TOTAL =
  /^(?:(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe|ergebnis)?|totale|totaal|итого|[合总總小][计計]) ?[:：]?$/i;
const UNIT =
  /^(?:[([][^\d]{1,12}[)\]]|[\p{Sc}%]|°[CF]|usd|eur|gbp|chf|jpy|cny|[km]?g|[kcm]?m|m?l|m?s|min|h|kwh?|lbs?|pcs|units?)$/iu;

export const isPlaceholder = (cell: string): boolean => NO_VALUE.test(cell.trim());
export const isTotal = (cell: string): boolean => TOTAL.test(cell.trim());
export const isUnit = (cell: string): boolean => UNIT.test(cell.trim());
