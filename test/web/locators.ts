export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const card = (page, name) => page.getByRole('article', { name, exact: true });
export const follow = (page, name) => page.getByRole('link', { name, exact: true }).first().click();
export const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

/** The texts of what matches, once there is any. */
export const textsOf = (locator) =>
  locator
    .first()
    .waitFor({ state: 'attached' })
    .then(() => locator.allTextContents());
