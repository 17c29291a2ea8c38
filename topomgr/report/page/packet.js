// Reads what packet.cpp writes.

async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(0);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)), (_, value) =>
    value?.column === undefined ? value : readColumn(bytes, end + 1 + value.column, value.length),
  );
}

function readColumn(bytes, at, length) {
  const numbers = new Float64Array(length);
  let areSmall = true;
  for (let i = 0, last = 0; i < length; ++i) {
    const sign = bytes[at] & 1 ? -1 : 1;
    let size = (bytes[at] & 0x7f) >> 1;
    for (let scale = 64; bytes[at++] > 0x7f; scale *= 128) size += (bytes[at] & 0x7f) * scale;
    numbers[i] = last += sign * size;
    areSmall &&= last === (last | 0);
  }
  // Whole numbers index arrays much faster.
  return areSmall ? new Int32Array(numbers) : numbers;
}
