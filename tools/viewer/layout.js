// Places a tree's nodes. Nothing recurses, since a plan may be thousands of levels deep.

const MOST_BOXES = 5000;

// The boxes of the tree under `root`, parents first, as in a plan's outline.
function unfold(nodes, root) {
  const boxes = [];
  const pending = [{ id: root, depth: 0 }];
  while (pending.length > 0 && boxes.length < MOST_BOXES) {
    const box = Object.assign(pending.pop(), { children: [] });
    boxes.push(box);
    box.parent?.children.push(box);
    for (const child of [...nodes[box.id].children].reverse()) {
      pending.push({ ...child, parent: box, depth: box.depth + 1 });
    }
  }
  return boxes;
}

// Gives each box a `column`. Siblings come as close as their subtrees allow at every level.
// A contour holds a subtree's leftmost and rightmost column at each level, around its root.
function assignColumns(boxes) {
  for (const box of [...boxes].reverse()) {
    const contour = [];
    for (const child of box.children) {
      child.offset = contour.reduce(
        (least, [, right], level) =>
          level < child.contour.length ? Math.max(least, right + 1 - child.contour[level][0]) : least,
        0);
      child.contour.forEach(([left, right], level) => {
        contour[level] = [contour[level]?.[0] ?? left + child.offset, right + child.offset];
      });
      child.contour = null;
    }
    const middle = (box.children.at(-1)?.offset ?? 0) / 2;
    for (const child of box.children) child.offset -= middle;
    box.contour = [[0, 0], ...contour.map(([left, right]) => [left - middle, right - middle])];
  }
  for (const box of boxes) box.column = box.parent ? box.parent.column + box.offset : 0;
}
