import type { Totals } from "./api.gen";

/** The browser's time zone, in which the daemon is to count days. */
export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const MINUTES_PER_HOUR = 60;
const MINUTES_PER_DAY = 24 * MINUTES_PER_HOUR;

export function whole(number: number): string {
  return number.toLocaleString("en-US");
}

export function short(number: number): string {
  return number.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
}

export function counted(number: number, noun: string): string {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** With the digits that `wolfctl` prints: it rounds the number's exact value, and a tie to the even digit. */
export function dollars(amount: number | null, isPartial = false): string {
  if (amount === null) return "unpriced";
  const digits = amount !== 0 && Math.abs(amount) < 0.09995 ? 4 : 2;
  const format = new Intl.NumberFormat("en-US", {
    style: "currency",
    currency: "USD",
    minimumFractionDigits: digits,
    roundingMode: "halfEven",
  });
  return format.format(amount.toFixed(30) as `${number}`) + (isPartial ? "+" : "");
}

/** A `+` marks a sum that leaves out something unpriced, and a `*` one that includes an agent's own figure. */
export function cost(totals: Totals): string {
  if (totals.requests === 0) return "none";
  return dollars(totals.cost_usd, totals.unpriced.length > 0) + (totals.agent_cost_usd === null ? "" : "*");
}

export function tokens(totals: Totals): number {
  return totals.input + totals.cache_read + totals.cache_write + totals.output;
}

export function when(time: string | null): string {
  if (!time) return "never";
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  const size = Math.abs(minutes);
  if (size < 1) return "just now";
  const relative = new Intl.RelativeTimeFormat("en");
  if (size < 90) return relative.format(Math.round(minutes), "minute");
  if (size < 36 * MINUTES_PER_HOUR) return relative.format(Math.round(minutes / MINUTES_PER_HOUR), "hour");
  return relative.format(Math.round(minutes / MINUTES_PER_DAY), "day");
}

/** "cache_expired" becomes "Cache expired". */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
}

/** A local time, as 2026-12-01 09:30. */
export function localTime(time: string): string {
  return new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" });
}
