// Numbers as short text.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = n => compact.format(n);

export const exact = n => n.toLocaleString("en");

export const rate = n => count(n < 10 ? Math.round(n * 10) / 10 : Math.round(n));

export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds) {
  const whole = Math.floor(seconds), minutes = Math.floor(whole / 60), hours = Math.floor(minutes / 60);
  if (seconds < 1) return `${rate(seconds * 1000)} ms`;
  if (minutes < 1) return `${whole} s`;
  if (hours < 1) return `${minutes} min ${whole % 60} s`;
  if (hours < 48) return `${hours} h ${minutes % 60} min`;
  return `${Math.floor(hours / 24)} days`;
}
