/** So much of a hash finds an object. A read checks all of it. */
export const KEY_BYTES = 16;
const KEY_WORDS = KEY_BYTES / 4;
const SLOT_WORDS = KEY_WORDS + 1;

const scratch = Buffer.alloc(KEY_BYTES);
let scratchHash = '';

/** Valid until the next call. */
export function keyOf(hash: string): Buffer {
  if (hash !== scratchHash) scratch.write((scratchHash = hash), 'hex');
  return scratch;
}

/** From keys to numbers, several to a key. A Map would take three times the memory for a store of many projects. */
export class HashIndex {
  /** Each slot is a key, and its number plus one. */
  private slots = new Uint32Array(SLOT_WORDS * 256);
  private size = 0;

  add(key: Buffer, value: number): void {
    if (++this.size * SLOT_WORDS * 1.5 > this.slots.length) this.grow();
    const at = this.freeSlot(key.readUInt32LE(0));
    for (let word = 0; word < KEY_WORDS; word++) this.slots[at + word] = key.readUInt32LE(4 * word);
    this.slots[at + KEY_WORDS] = value + 1;
  }

  /** The first of a key's numbers that is wanted. */
  find(key: Buffer, isWanted: (value: number) => boolean = () => true): number | undefined {
    const { slots } = this;
    for (let at = this.homeOf(key.readUInt32LE(0)); slots[at + KEY_WORDS]; at = (at + SLOT_WORDS) % slots.length) {
      let word = 0;
      while (word < KEY_WORDS && slots[at + word] === key.readUInt32LE(4 * word)) word++;
      const value = (slots[at + KEY_WORDS] ?? 0) - 1;
      if (word === KEY_WORDS && isWanted(value)) return value;
    }
    return undefined;
  }

  private homeOf(firstWord: number): number {
    return (firstWord % (this.slots.length / SLOT_WORDS)) * SLOT_WORDS;
  }

  private freeSlot(firstWord: number): number {
    let at = this.homeOf(firstWord);
    while (this.slots[at + KEY_WORDS]) at = (at + SLOT_WORDS) % this.slots.length;
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Uint32Array(2 * old.length);
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (!old[from + KEY_WORDS]) continue;
      const to = this.freeSlot(old[from] ?? 0);
      for (let word = 0; word < SLOT_WORDS; word++) this.slots[to + word] = old[from + word] ?? 0;
    }
  }
}
