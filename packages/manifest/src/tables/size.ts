// Spreadsheets group digits (1,234,567 or 1.234.567), and data frames add `.0` to a column with gaps.
const WHOLE_NUMBER =
  /^(\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:[\s'’]\d{3})+)(?:[.,]00?)?$/;
const SCIENTIFIC = /^\d\.?(\d*)e\+?(\d+)$/i;

/** An exact number of bytes. Anything else (`1.2 GB`, `1.2E+09`, `large`) can check no file, and gives undefined. */
export function parseSize(written: string): number | undefined {
  if (/^\d{1,15}$/.test(written)) return Number(written);
  const text = written
    .normalize("NFKC")
    .trim()
    .replace(/\s?(bytes|b)$/i, "");
  const [, decimals, exponent] = SCIENTIFIC.exec(text) ?? [];
  const hasEveryDigit = decimals !== undefined && decimals.length >= Number(exponent);
  const size = Number(hasEveryDigit ? text : WHOLE_NUMBER.exec(text)?.[1]?.replace(/\D/g, ""));
  return Number.isSafeInteger(size) ? size : undefined;
}
