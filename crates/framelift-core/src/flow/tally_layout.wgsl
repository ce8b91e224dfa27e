// The words of the survey's tally.

// Blocks with detail in both frames, and those of them that have a match.
const TEXTURED = 0u;
const MATCHED = 1u;
// Sums over the matched blocks, in fixed point.
const EARLIER_LUMA = 2u;
const LATER_LUMA = 3u;
const EARLIER_CONTRAST = 4u;
const LATER_CONTRAST = 5u;
const TALLY_WORDS = 6u;
const TALLY_UNIT = 65536.0;
