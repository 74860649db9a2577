/* Fills the gaps that the theme leaves for readers with a keyboard or a screen reader. */

document$.subscribe(() => {
  const all = (selector) => document.querySelectorAll(selector);

  // Whatever scrolls sideways is a tab stop, for as long as it does.
  const stops = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (target.scrollWidth > target.clientWidth) target.setAttribute("tabindex", "0");
      else target.removeAttribute("tabindex");
    }
  });
  const regions = all(".math-display, .math-inline > math, .drawing, .md-typeset__scrollwrap");
  document.fonts.ready.then(() => regions.forEach((region) => stops.observe(region)));

  // The theme makes each copy button a landmark, and leaves the search dialog without a name.
  const unmark = () => all("nav.md-code__nav").forEach((nav) => nav.setAttribute("role", "none"));
  new MutationObserver(unmark).observe(document.querySelector("article"), {
    childList: true,
    subtree: true,
  });
  unmark();
  document.querySelector(".md-search").setAttribute("aria-label", "Search the book");

  // A column is announced by the text of its header, and MathML does not count as text.
  for (const formula of all("th math")) formula.setAttribute("aria-label", formula.textContent);

  // The menu of a narrow window opens with a label, which no key can reach.
  const drawer = document.getElementById("__drawer");
  const label = document.querySelector(".md-header [for=__drawer]");
  const button = document.createElement("button");
  for (const { name, value } of label.attributes) button.setAttribute(name, value);
  Object.assign(button, { ariaLabel: "Menu", ariaExpanded: false, onclick: () => drawer.click() });
  button.append(...label.children);
  label.replaceWith(button);
  drawer.addEventListener("change", () => (button.ariaExpanded = drawer.checked));
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || !drawer.checked) return;
    drawer.click();
    button.focus();
  });
});
