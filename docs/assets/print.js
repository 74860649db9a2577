/* Does what print.css cannot: unfolds the page, and measures how wide and long things are. */

addEventListener("beforeprint", () => {
  const SHORT = 16; // lines of code, or rows of a table, that are not worth splitting
  const all = (selector) => [...document.querySelectorAll(`.md-typeset ${selector}`)];

  // The theme does this too, but not on a page that was opened from a folder.
  const folded = all("details:not([open])");
  for (const part of folded) part.open = true;
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });

  const wide = all(":is(.math-display > math, table:not([class]))");
  for (const part of wide) Object.assign(part.style, { width: "min-content", maxWidth: "none" });
  const ems = wide.map(
    (part) => part.getBoundingClientRect().width / parseFloat(getComputedStyle(part).fontSize),
  );
  wide.forEach((part, i) => {
    Object.assign(part.style, { width: "", maxWidth: "" });
    part.style.setProperty("--ems", Math.max(ems[i], 1));
  });

  for (const code of all("pre"))
    code.classList.toggle("short", code.textContent.split("\n").length <= SHORT);
  for (const body of all("table:not([class]) > tbody"))
    body.classList.toggle("short", body.rows.length <= SHORT / 2);
});
