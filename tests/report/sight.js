// What a reader can see of a page. reader.py calls these.
{
  const all = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const wordsOf = (element) => element.getAttribute("aria-label") ?? element.textContent;
  const middle = ({x, y, width, height}) => [x + width / 2, y + height / 2];
  const isWithin = (a, b) =>
    a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 2 && a.bottom < b.bottom + 2;
  const overlap = (a, b) =>
    a.left + 1 < b.right && b.left + 1 < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;

  function find(selector, words) {
    const element = all(selector).find((each) => words === null || wordsOf(each) === words);
    if (!element)
      throw new Error(`no ${selector} reads ${words}, among: ${all(selector).map(wordsOf).slice(0, 40)}`);
    return element;
  }

  function* texts() {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const {data, parentElement: element} = walker.currentNode;
      if (!data.trim() || !element.checkVisibility()) continue;
      const range = document.createRange();
      range.selectNode(walker.currentNode);
      if (range.getClientRects().length > 0) yield {data, element, box: range.getBoundingClientRect()};
    }
  }

  window.sight = {
    texts: (selector) => all(selector).map((element) => element.innerText ?? element.textContent),
    labels: (selector) => all(selector).map(wordsOf),
    rows: (selector) =>
      [...find(selector, null).rows]
        .slice(1)
        .map((row) => [...row.cells].map((cell) => cell.innerText.trim())),

    // Scrolls to it, and gives a point at which nothing covers it.
    point(selector, words) {
      const element = find(selector, words);
      element.scrollIntoView({block: "center"});
      const path = element.querySelector("path");
      const alongPath = (part) =>
        path.getPointAtLength(part * path.getTotalLength()).matrixTransform(path.getScreenCTM());
      const points = path
        ? [0.5, 0.3, 0.15, 0.7, 0.85].map(alongPath).map(({x, y}) => [x, y])
        : [middle(element.getBoundingClientRect())];
      const point = points
        .map((xy) => xy.map(Math.round))
        .find((xy) => element.contains(document.elementFromPoint(...xy)));
      if (!point) throw new Error(`${selector} ${words} is covered`);
      return point;
    },

    isOnScreen(selector) {
      return isWithin(find(selector, null).getBoundingClientRect(), {
        left: 0,
        top: 0,
        right: innerWidth,
        bottom: innerHeight,
      });
    },

    box(selector, index) {
      const element = all(selector).at(index);
      element.scrollIntoView({block: "center"});
      const {x, y, width, height} = element.getBoundingClientRect();
      return {x, y, width, height};
    },

    // What a click at each point would meet.
    under: (points) =>
      points
        .map((xy) => document.elementFromPoint(...xy).closest("[role=button], button"))
        .map((element) => element && wordsOf(element)),

    // Text that is small, cut off, outside its box, on top of other text, or only in a tooltip.
    faults() {
      const faults = [];
      const page = {left: 0, right: document.documentElement.clientWidth, top: -Infinity, bottom: Infinity};
      if (document.documentElement.scrollWidth > page.right) faults.push("the page scrolls sideways");
      if (document.querySelector("body [title], svg title")) faults.push("there is a tooltip");
      const drawn = [];
      for (const {data, element, box} of texts()) {
        if (parseFloat(getComputedStyle(element).fontSize) < 11 || box.height < 11)
          faults.push(`small: ${data}`);
        const frames = [page];
        for (let outer = element; outer !== document.body; outer = outer.parentElement) {
          if (
            outer.matches("td, th, button, section, .part") ||
            getComputedStyle(outer).overflow !== "visible"
          ) {
            frames.push(outer.getBoundingClientRect());
          }
        }
        if (!frames.every((frame) => isWithin(box, frame))) faults.push(`cut off: ${data}`);
        if (!element.closest(".drawing")) continue;
        faults.push(
          ...drawn.filter((other) => overlap(box, other.box)).map((other) => `${data} covers ${other.data}`),
        );
        drawn.push({data, box});
      }
      return faults;
    },

    // From now on, notes each control that gets the keyboard, if it is then on the screen with an outline.
    watchKeyboard() {
      this.reached = new Set();
      document.addEventListener("keyup", () => {
        const element = document.activeElement;
        const [x, y] = middle(element.getBoundingClientRect());
        const isSeen =
          element.contains(document.elementFromPoint(x, y)) &&
          getComputedStyle(element).outlineStyle !== "none";
        if (isSeen) this.reached.add(element);
      });
      return all("button, input, summary, [data-cell]").filter((element) => element.tabIndex >= 0).length;
    },

    // The controls that Tab has not reached, nor arrow keys would from those that it has.
    unreached() {
      const cells = new Set([...this.reached].filter((element) => element.matches("[data-cell]")));
      for (const cell of cells) {
        for (const key of ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]) {
          cell.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
          if (document.activeElement.matches("[data-cell]")) cells.add(document.activeElement);
        }
      }
      return all("button, input, summary, [data-cell]")
        .filter((element) => !this.reached.has(element) && !cells.has(element))
        .map(wordsOf);
    },
  };
}
