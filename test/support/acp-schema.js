const schema = require('@agentclientprotocol/sdk/schema/v1/schema.json');
const { Ajv2020 } = require('ajv/dist/2020');

const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema({ $defs: schema.$defs }, 'acp');

/** Why `value` is not the official Request, Notification or Response of a method, if it is not. */
function violation(method, suffix, value) {
  const [name] =
    Object.entries(schema.$defs).find(([key, def]) => def['x-method'] === method && key.endsWith(suffix)) ?? [];
  // Agents without config options still have set_model, which the schema has dropped.
  if (!name)
    return suffix === 'Response' || method === 'session/set_model' ? undefined : `ACP has no ${suffix} named ${method}`;
  return ajv.validate(`acp#/$defs/${name}`, value) ? undefined : `${name}: ${ajv.errorsText()}`;
}

module.exports = { violation };
