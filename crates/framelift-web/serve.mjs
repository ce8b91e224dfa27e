// Serves the built site, whose folder is the first argument, to this machine alone.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

// Resolves to the site's address. `posted` gets what a page posts.
export function serve(folder, port, posted) {
    const server = createServer(async (request, response) => {
        const name = basename(request.url.split("?")[0]) || "index.html";
        if (posted && request.method === "POST") posted(await json(request));
        const body = await readFile(join(folder, name)).catch(() => null);
        response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "text/plain" }).end(body);
    });
    return new Promise((listening) => server.listen(port, "127.0.0.1", () => listening(`http://127.0.0.1:${server.address().port}/`)));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(`the demo is at ${await serve(process.argv[2], 8080)}`);
