// Each limiter is asked at a time in milliseconds, and gives the wait until it would take a call, or 0 if it takes this one.

export function fixedWindow(calls, ms) {
  let [window, used] = [0, 0];
  return (now) => {
    if (Math.floor(now / ms) !== window) [window, used] = [Math.floor(now / ms), 0];
    return used++ < calls ? 0 : (window + 1) * ms - now;
  };
}

export function slidingWindow(calls, ms) {
  const times = [];
  return (now) => {
    while (times[0] <= now - ms) times.shift();
    if (times.length >= calls) return times[0] + ms - now;
    times.push(now);
    return 0;
  };
}

export function bucket(calls, ms, size) {
  let [tokens, at] = [size, 0];
  return (now) => {
    [tokens, at] = [Math.min(size, tokens + ((now - at) * calls) / ms), now];
    if (tokens < 1) return ((1 - tokens) * ms) / calls;
    tokens--;
    return 0;
  };
}
