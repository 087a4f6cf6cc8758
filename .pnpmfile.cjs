/** A published package has no source, so it drops what only the workspace can use. */
function beforePacking({ devDependencies: _tools, scripts: _scripts, imports: _imports, ...manifest }) {
  return JSON.parse(JSON.stringify(manifest, (key, value) => (key === "@dl/source" ? undefined : value)));
}

module.exports = { hooks: { beforePacking } };
