// A file's bytes as text, in any of Unicode's encodings. Other bytes are an error, never a guess.

const BYTE_ORDER_MARK = 0xfeff;

function decodeUtf32(view: DataView, littleEndian: boolean): string {
  let text = "";
  for (let at = 0; at < view.byteLength; at += 4) {
    text += String.fromCodePoint(view.getUint32(at, littleEndian));
  }
  return text.replace(/^\ufeff/, "");
}

/** The first character of a JSON text is a byte order mark or ASCII, which gives its width away. */
export function decodeText(bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const begins = (code: number) => code === BYTE_ORDER_MARK || (code >= 0x09 && code <= 0x7e);
  const little = [true, false];
  const utf32 = little.find((end) => bytes.length >= 4 && begins(view.getUint32(0, end)));
  const utf16 = little.find((end) => bytes.length >= 2 && begins(view.getUint16(0, end)));
  const encoding = utf16 === undefined ? "UTF-8" : utf16 ? "UTF-16LE" : "UTF-16BE";
  try {
    return utf32 === undefined
      ? new TextDecoder(encoding, { fatal: true }).decode(bytes)
      : decodeUtf32(view, utf32);
  } catch (cause) {
    if (utf32 !== undefined) {
      throw new SyntaxError("it begins as UTF-32, but does not go on so", { cause });
    }
    const [before = ""] = new TextDecoder(encoding).decode(bytes).split("\ufffd");
    const line = before.split("\n").length;
    throw new SyntaxError(`line ${line} is not ${encoding}; save the file as UTF-8`, { cause });
  }
}
