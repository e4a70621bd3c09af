// Asks Python's views/launches/answers.py, and unpacks what views/launches/packing.py packed.
/** @import { Answer, Question, Questions } from "./answers.d.ts" */
/** @import { Send } from "./types.d.ts" */

/** Something that the reader should be told, as opposed to a bug. */
export class Unavailable extends Error {}

export const LINE = 0;
export const ACCESS = 1;
export const WAIT = 3;
export const RESUME = 4;
export const FINISH = 5;
export const FAULT = 6;

/** @typedef {Uint8Array | Uint16Array | Uint32Array | Int32Array | Float64Array} Column */

/** @type {Record<string, new (buffer: ArrayBuffer, at: number, size: number) => Column>} */
const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float64: Float64Array,
};
const KEPT_ANSWERS = 48;
const KEPT_BYTES = 100e6;

/** @param {BufferSource} packed */
async function unpack(packed) {
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const { values, columns } = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, length)));
  if (values.error) throw new Unavailable(values.error);
  let end = 8 + length;
  for (const [name, dtype, size, rising] of columns) {
    const column = new ARRAYS[dtype](buffer, Math.ceil(end / 8) * 8, size);
    if (rising) { for (let i = 1; i < size; i++) column[i] += column[i - 1]; }
    end = column.byteOffset + column.byteLength;
    values[name] = column;
  }
  return { ...values, bytes: buffer.byteLength };
}

export class Client {
  /** @type {Map<string, {bytes: number, answer: ReturnType<typeof unpack>}>} */
  #answers = new Map();
  #pending = 0;

  /** @param {Send} send @param {(busy: boolean) => void} onBusy */
  constructor(send, onBusy) {
    this.send = send;
    this.onBusy = onBusy;
  }

  /**
   * @template {keyof Questions} Name
   * @param {[Name, ...Question]} question @returns {Answer<Name>}
   */
  ask(...question) {
    const key = question.join("/");
    const entry = this.#answers.get(key) ?? this.#fetch(key, question);
    this.#answers.delete(key);
    this.#answers.set(key, entry);
    let bytes = [...this.#answers.values()].reduce((sum, kept) => sum + kept.bytes, 0);
    for (const [oldest, kept] of this.#answers) {
      if (this.#answers.size <= 4 || (this.#answers.size <= KEPT_ANSWERS && bytes <= KEPT_BYTES)) break;
      this.#answers.delete(oldest);
      bytes -= kept.bytes;
    }
    return entry.answer;
  }

  /** @param {string} key @param {Question} question */
  #fetch(key, question) {
    this.onBusy(++this.#pending > 0);
    const entry = { bytes: 0, answer: this.send(question).then(unpack) };
    entry.answer
      .then(
        (answer) => (entry.bytes = answer.bytes),
        () => this.#answers.delete(key),
      )
      .finally(() => this.onBusy(--this.#pending > 0));
    return entry;
  }
}
