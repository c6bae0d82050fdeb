// Bundles the styles, scripts and icons into the Python package.
// Each .js and .css file directly in frontend/ becomes one served file. Shared code is in folders.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const target = "src/playforms/web/static";
const { outputFiles } = buildSync({
  entryPoints: readdirSync("frontend")
    .filter((name) => /\.(js|css|svg)$/.test(name) && name !== "build.js")
    .map((name) => `frontend/${name}`),
  loader: { ".svg": "copy" },
  outdir: target,
  bundle: true,
  minify: true,
  write: false,
  logLevel: "error",
});

rmSync(target, { recursive: true, force: true });
mkdirSync(target, { recursive: true });
for (const { path, contents } of outputFiles) {
  writeFileSync(`${target}/${basename(path)}`, contents);
  writeFileSync(`${target}/${basename(path)}.gz`, gzipSync(contents, { level: 9 }));
}

// One line an icon, so that the server finds one without keeping them all in memory.
const families = "node_modules/@fortawesome/fontawesome-free/metadata/icon-families.json";
const lines = Object.entries(JSON.parse(readFileSync(families))).map(([name, icon]) => {
  const { viewBox, path } = icon.svgs.classic.solid ?? icon.svgs.classic.brands;
  const names = [name, ...(icon.aliases?.names ?? [])].map((spelling) => `<${spelling}>`);
  return `${names.join("")}\t${viewBox.join(" ")}\t${path}\n`;
});
writeFileSync(`${target}/icons.tsv`, lines.join(""));
