/**
 * A control often leaves the page once it has done its work. The focus then goes to what has taken its place, and not
 * to the top. That is never a button, which a second press of Enter would set off.
 */
export function keepFocusNearby(): void {
  let focused: Element | undefined;
  let nearby: Element[] = [];
  addEventListener('focusin', ({ target }) => {
    // A dialog gives the focus back to the control that opened it, if that is still there.
    if (!(target instanceof Element) || target.closest('dialog')) return;
    [focused, nearby] = [target, []];
    for (let part = target.closest('article, li, tr, section, main'); part; part = part.parentElement)
      nearby.push(...[part, part.nextElementSibling ?? []].flat());
  });
  new MutationObserver(() => {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    const heir = nearby.find((part) => part.isConnected && !part.matches('a, button'));
    if (!(heir instanceof HTMLElement)) return;
    heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
