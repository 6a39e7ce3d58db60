package virus

// PortableTiled is the tiled engine without its assembly.
var PortableTiled Engine = tiledEngine{portable: true}
