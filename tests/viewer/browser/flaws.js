// The visible texts whose contrast is under WCAG's 4.5, and the panes that are too narrow for what they hold.
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const stylesOver = (element) => (element ? [...stylesOver(element.parentElement), getComputedStyle(element)] : []);
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const texts = [...document.body.querySelectorAll("*")].filter((each) => hasText(each) && each.checkVisibility());
  const faint = texts.flatMap((element) => {
    const styles = stylesOver(element);
    const ground = styles.map((style) => style.backgroundColor);
    const ink = styles.at(-1)[element instanceof SVGElement ? "fill" : "color"];
    const [dark, light] = [luminance(ground), luminance([...ground, ink])].sort((one, other) => one - other);
    const ratio = (light + 0.05) / (dark + 0.05);
    const isFaded = styles.some((style) => style.opacity < 1);
    return ratio < 4.5 || isFaded ? [`${element.textContent}: ${ratio.toFixed(2)}`] : [];
  });
  const panes = [...document.querySelectorAll("body, aside, nav, main, #list, #detail, dialog")];
  const cut = panes.filter((pane) => pane.scrollWidth > pane.clientWidth).map((pane) => pane.id || pane.tagName);
  return { texts: texts.length, flaws: [...faint, ...cut] };
}
