const FILLED_IN =
  /^(?:inline )?(?:picture|image|img) ?\d*$|\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf|svg)(?:@[\w.]{1,40})?$/i;

/** Empty for what programs fill in, such as the file's name or "Picture 1", which describes nothing. */
export function descriptionOf(written = ''): string {
  return FILLED_IN.test(written.trim()) ? '' : written.trim();
}
