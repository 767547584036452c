const WINDOWS = /\b(?:on|only|for) (?:microsoft )?windows\b|\bwindows[- ]only\b/i;
const OTHER_SYSTEM =
  /\b(?:linux|unix|posix|mac|macos|os ?x|android|ios|\w*bsd|solaris|non-windows|(?:other|all) (?:platforms|(?:operating )?systems)|(?:not|except|than) on windows)\b/i;

/** True when an advisory's text places its flaw on Windows, and names no other system. */
export const isOnWindows = (text: string) => (WINDOWS.test(text) && !OTHER_SYSTEM.test(text)) || undefined;
