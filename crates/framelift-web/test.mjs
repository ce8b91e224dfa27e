// Runs site/test.html in headless Chromium, on its software WebGPU. The first argument is the built site's folder.
import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { serve } from "./serve.mjs";

const PATIENCE_MS = 30 * 60_000;

const [site, profile] = [process.argv[2], mkdtempSync(join(tmpdir(), "framelift-web-"))];
let report;
const reported = new Promise((resolve) => (report = resolve));
const address = await serve(site, 0, report);
const browser = spawn(process.env.CHROMIUM ?? "chromium", [
    "--headless", "--no-first-run", `--user-data-dir=${profile}`, "--enable-logging=stderr",
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-webgpu-adapter=swiftshader",
    "--use-vulkan=swiftshader", "--use-angle=swiftshader",
    // Compiling on a processor takes long enough to look like a hang.
    "--disable-gpu-watchdog",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `${address}test.html`,
], { stdio: ["ignore", "ignore", "pipe"] });
let log = "";
browser.stderr.on("data", (text) => (log += text));
const closed = once(browser, "close").then(() => report({ error: "the browser ended" }));
setTimeout(() => report({ error: "the page never answered" }), PATIENCE_MS);

const { picture, ...found } = await reported;
browser.kill();
await closed;
rmSync(profile, { recursive: true, maxRetries: 5 });
if (picture) writeFileSync(join(site, "../web-test.png"), picture.split(",")[1], "base64");

console.log(found);
assert(!found.error, log.split("\n").filter((line) => !line.includes("dbus/")).join("\n"));
assert.deepEqual(found.shader_errors, []);
assert(found.temporal_db > found.spatial_db + 1, "history makes the upscaled picture better");
assert(found.lite_db > found.spatial_db + 1, "so does a network");
assert(found.generated_db > found.repeated_db + 1, "a generated frame is nearer the truth than a repeated one");
assert(found.canvas_colors > 1000, "the canvas shows the scene");
assert.match(found.status, /^\d+ frames rendered, \d+ shown/);
console.log("the web demo works");
process.exit();
