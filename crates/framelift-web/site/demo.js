// Draws one picture a refresh, and renders the scene for only one in `factor` of them. `?size=640x360` sets the size.
import init, { Demo } from "./framelift_web.js";

const [canvas, form, status] = ["canvas", "form", "[role=status]"].map((name) => document.querySelector(name));

async function play() {
    if (!(await navigator.gpu?.requestAdapter())) throw new Error("This browser offers no WebGPU.");
    const size = new URLSearchParams(location.search).get("size")?.match(/^([1-9]\d*)x([1-9]\d*)$/);
    if (size) [canvas.width, canvas.height] = size.slice(1);
    await init();
    const demo = await Demo.open(canvas);
    let changed = true;
    form.onchange = () => (changed = true);
    for (let rendered = 1, shown = 0; ; rendered++) {
        if (changed) demo.configure(Number(form.ratio.value), form.model.value);
        changed = false;
        const factor = Number(form.factor.value);
        for (let step = 1; step <= factor; step++, shown++) {
            const now_ms = await new Promise(requestAnimationFrame);
            if (step === 1) demo.render(now_ms / 1000);
            demo.show(step, factor);
        }
        status.textContent = `${rendered} frames rendered, ${shown} shown; ${demo.memory_mib().toFixed(1)} MiB of GPU memory`;
    }
}

play().catch((error) => (status.textContent = error.message));
