package virus

// TiledVariants are the tiled engine with and without its assembly on every walk.
var TiledVariants = []Engine{tiledEngine{eager: true}, tiledEngine{eager: true, portable: true}}
