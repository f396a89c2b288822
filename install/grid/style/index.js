import './grid.css';
import './input.css';
import './stale.css';
