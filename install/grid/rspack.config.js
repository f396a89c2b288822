// The default ids hash the checkout's absolute path, so the committed build would match in one folder only.
module.exports = { optimization: { moduleIds: 'natural' } };
