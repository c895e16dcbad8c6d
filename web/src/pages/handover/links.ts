import { near, type Place } from "../../place";

/** One session or one packet is open at a time. The lists keep their page and their order. */
export function open(place: Place): string {
  return near({ agent: undefined, session: undefined, to: undefined, packet: undefined, ...place });
}
