export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (limit) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)], oneIn: (count) => below(count) === 0 };
}
