// Lists the text in an output that is cut off, too small, or wrapped inside a number or at a few letters.
async (output) => {
  const faults = [];
  const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;

  function checkPicture(svg) {
    for (const label of svg.querySelectorAll("text")) {
      if (!label.textContent) continue;
      const size = parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a;
      // A lane's number is fitted to its cell, and has a wire and a tip besides.
      if (size < 8.9 && !label.closest(".cell")) faults.push(`tiny: ${label.textContent}`);
      if (outside(label.getBoundingClientRect(), svg.getBoundingClientRect())) faults.push(`cut: ${label.textContent}`);
    }
  }

  function checkText(node) {
    const range = new Range();
    range.selectNode(node);
    const lines = [...range.getClientRects()];
    for (let box = node.parentElement; box; box = box.parentElement) {
      const { overflowX } = getComputedStyle(box);
      if (overflowX === "auto") break;
      const bounded = overflowX !== "visible" || box.matches(".hl, button, td, th");
      if (bounded && lines.some((line) => line.width && outside(line, box.getBoundingClientRect()))) {
        // A space at the end of a wrapped line hangs over its edge.
        if (!box.matches(".hl-code")) faults.push(`cut: ${node.data}`);
      }
      if (box.matches(".hl")) break;
    }
    const wraps = new Set(lines.map((line) => line.top)).size > 2;
    if (wraps && node.parentElement.closest("div, p, td, th").clientWidth < 70) faults.push(`squeezed: ${node.data}`);
    for (const number of node.data.matchAll(/(?<![\w.])\d[\d.,]*\d(?!\w)/g)) {
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      if (new Set([...range.getClientRects()].map((line) => line.top)).size > 1) faults.push(`split: ${number[0]}`);
    }
  }

  const visible = (selector) => [...output.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  for (const card of visible(".hl")) {
    if (card.scrollWidth > card.clientWidth) faults.push("wider than its card");
    const walker = document.createTreeWalker(card, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { currentNode: node } = walker;
      const shown = node.parentElement.checkVisibility({ visibilityProperty: true });
      if (shown && node.data.trim() && !node.parentElement.closest("svg")) checkText(node);
    }
  }
  visible("svg.hl-picture, svg.main-svg").forEach(checkPicture);
  for (const image of visible("img.hl-still-picture")) {
    const holder = document.body.appendChild(document.createElement("div"));
    const root = holder.attachShadow({ mode: "open" });
    root.innerHTML = await (await fetch(image.src)).text();
    root.firstChild.style.cssText = `width: ${image.clientWidth}px; height: ${image.clientHeight}px`;
    checkPicture(root.firstChild);
    holder.remove();
  }
  return faults;
}
