// Bundles the styles, scripts and icons into the Python package.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const target = "src/playforms/web/static";
mkdirSync(target, { recursive: true });

buildSync({
  entryPoints: ["frontend/app.css", "frontend/app.js"],
  outdir: target,
  bundle: true,
  minify: true,
  logLevel: "error",
});
for (const name of ["app.css", "app.js"]) {
  writeFileSync(`${target}/${name}.gz`, gzipSync(readFileSync(`${target}/${name}`), { level: 9 }));
}

const families = "node_modules/@fortawesome/fontawesome-free/metadata/icon-families.json";
const icons = {};
for (const [name, icon] of Object.entries(JSON.parse(readFileSync(families)))) {
  const { viewBox, path } = icon.svgs.classic.solid ?? icon.svgs.classic.brands;
  for (const spelling of [name, ...(icon.aliases?.names ?? [])]) {
    icons[spelling] = [viewBox.join(" "), path];
  }
}
writeFileSync(`${target}/icons.json`, JSON.stringify(icons));
