// Prints, as shell, the variables that a package manager makes of `package.json` for its scripts.
function print(name, value) {
  if (value instanceof Object) Object.keys(value).forEach((key) => print(`${name}_${key.replace(/\W/g, "_")}`, value[key]));
  else if (value !== undefined) console.log(`export ${name}='${String(value).replace(/'/g, "'\\''")}'`);
}

const { name, version, config, engines, bin } = require(`${process.cwd()}/package.json`);
print("npm_package", { name, version, config, engines, bin });
