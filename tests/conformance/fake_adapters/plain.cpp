// A library that is no adapter.
extern "C" int plain_function() { return 1; }
