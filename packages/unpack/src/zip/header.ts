// What stands before each member's bytes.
export const [HEADER_MARK, HEADER_BYTES] = [0x04034b50, 30];

/** No CRC covers a name, but it is stored twice. */
export function isHeaderOf(rawName: Buffer, header: Buffer): boolean {
  const hasName = header.readUInt16LE(26) === rawName.length && rawName.equals(header.subarray(HEADER_BYTES));
  return header.readUInt32LE(0) === HEADER_MARK && hasName;
}
