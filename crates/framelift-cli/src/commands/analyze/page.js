"use strict";
const data = JSON.parse(document.getElementById("data").textContent);

// Strings among the children become text, never markup.
function make(tag, attributes, ...children) {
    const isDrawing = ["svg", "path", "text"].includes(tag);
    const element = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

function table([titles, ...rows]) {
    const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    return make("table", {}, row("th", titles), ...rows.map((cells) => row("td", cells)));
}

function plot({ title, values }, labels) {
    const [width, height, left, margin] = [320, 110, 44, 10];
    const known = values.filter((value) => value !== null);
    const [low, high] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b)));
    const step = (width - left - margin) / Math.max(values.length - 1, 1);
    const y = (value) => height - margin - (height - 2 * margin) * (high > low ? (value - low) / (high - low) : 0.5);
    const point = (value, index) =>
        value === null ? "" : `${(values[index - 1] ?? null) === null ? "M" : "L"}${(left + index * step).toFixed(1)} ${y(value).toFixed(1)}h0`;
    const limits = [...new Set([low, high])].map((value) => make("text", { x: 3, y: y(value) + 3 }, value.toPrecision(4)));
    const drawing = make("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, for each frame` },
        make("path", { d: values.map(point).join("") }), ...limits);
    const caption = make("figcaption", {}, title);
    drawing.onpointerleave = () => (caption.textContent = title);
    drawing.onpointermove = (event) => {
        const box = drawing.getBoundingClientRect();
        const index = Math.round((((event.clientX - box.left) / box.width) * width - left) / step);
        if (typeof values[index] !== "number") return;
        caption.textContent = `${title}: ${values[index].toPrecision(4)} at ${labels?.[index] ?? `picture ${index}`}`;
    };
    return make("figure", { class: "plot" }, caption, drawing);
}

function exhibit(pictures) {
    const [x, y, width, height] = pictures.place.map((share) => `${100 * share}%`);
    const whole = (src, title) => make("figure", {}, make("figcaption", {}, title), make("div", { class: "stack" },
        make("img", { src, alt: title }),
        make("div", { class: "place", style: `left:${x};top:${y};width:${width};height:${height}` })));
    const left = make("img", { class: "left", src: pictures.before, alt: "What the result is compared with" });
    const handle = make("input", { type: "range", min: 0, max: 100, step: "any", value: 50, "aria-label": "Split" });
    const slider = make("div", { class: "stack slider", style: "--split:50%" },
        make("img", { src: pictures.result, alt: "The result" }), left, handle);
    handle.oninput = () => slider.style.setProperty("--split", `${handle.value}%`);
    const choice = make("select", {}, make("option", { value: "before" }, "the input"), make("option", { value: "truth" }, "the truth"));
    choice.onchange = () => (left.src = pictures[choice.value]);
    return [
        make("div", { class: "grid pair" }, whole(pictures.overview, "The result"), whole(pictures.errors, "FLIP error: lighter is worse")),
        make("label", {}, "The marked part, with no loss. Drag across it: the result is on the right, and on the left ", choice),
        slider,
    ];
}

function worstFrames(worst) {
    const view = make("div", {});
    const buttons = worst.map(({ psnr, pictures }) => {
        const button = make("button", {}, `${pictures.name}, ${psnr.toFixed(2)} dB`);
        button.onclick = () => {
            for (const other of buttons) other.setAttribute("aria-pressed", other === button);
            view.replaceChildren(...exhibit(pictures));
        };
        return button;
    });
    buttons[0]?.click();
    return worst.length ? [make("h3", {}, "The worst frames"), ...buttons, view] : [];
}

const origins = new Map(data.origins);
const section = ({ name, labels, plots, worst }) => make("section", {},
    make("h2", {}, name),
    make("pre", {}, origins.get(name)),
    make("div", { class: "grid" }, ...plots.map((one) => plot(one, labels))),
    ...worstFrames(worst));
document.querySelector("main").append(
    ...data.tables.map(table), ...data.sections.map(section), make("p", {}, `Judged by framelift ${data.analyzer}`));
